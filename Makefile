# make            build the environment in .conda/ and run the study
# make LOCKED=1   the same, with the exact versions in locks/
# make test       the same set-up, then ruff, mypy and the tests
# make site       build the chapters, the manual and the reference as a site, in site/
# make benchmark  measure the ratios in docs/performance.md
# make results    refresh every committed table, figure and notebook (set IRONYLAB_DATA)
# make record     ask the local models for any default answers that are not recorded yet
# make lock       write the environment's exact versions to locks/
# make wheel      build a wheel in dist/
ENV := .conda
BIN := $(ENV)/bin
READY := $(ENV)/.ready
SPEC := $(if $(LOCKED),locks/linux-64.yml,environment.yml)
SMOL := local/HuggingFaceTB/SmolLM2
CONDA := $(shell command -v micromamba || command -v mamba || command -v conda)

.PHONY: run env test lint site benchmark results record lock wheel

run: $(READY)
	$(BIN)/ironylab run

env: $(READY)

test: lint
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadgroup

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

site: $(READY)
	$(BIN)/python -m website

benchmark: $(READY)
	$(BIN)/python -m benchmarks

results: $(READY)
	$(BIN)/ironylab run --all
	JUPYTER_PREFER_ENV_PATH=1 $(BIN)/jupyter nbconvert --execute --inplace \
	  --ExecutePreprocessor.record_timing=False notebooks/reanalysis.ipynb
	$(BIN)/python -c "from ironylab.labs.handout import refresh; refresh()"

# The logs of 10 and 11 quote public data, so only their predictions are copied into the project.
record: $(READY)
	$(BIN)/ironylab run 02 12 -p record true --strategy pmp --strategy perspective --out runs/record
	$(BIN)/ironylab run 02 -p record true --strategy pmp --strategy perspective --edition 1 \
	  --out runs/record-1
	$(BIN)/ironylab run 13 -p record true --out runs/record
	$(BIN)/ironylab run 10 11 --out runs/record -p csc_model $(SMOL)-1.7B-Instruct \
	  --model $(SMOL)-360M-Instruct -p encoder distilbert/distilbert-base-uncased \
	  -p cue_encoder sentence-transformers/all-MiniLM-L6-v2 -p dcnet_encoder FacebookAI/roberta-base
	cp runs/record/data/derived/*_predictions.csv data/responses/recorded/

lock: $(READY)
	$(BIN)/python locks/write.py

wheel: $(READY)
	$(BIN)/python -m hatchling build --target wheel

$(ENV)/.solved: environment.yml
	@test -n "$(CONDA)" || { \
	  echo "ironylab needs micromamba, mamba or conda to build its environment, and none is on"; \
	  echo "the PATH. Install one (https://mamba.readthedocs.io) and run make again."; exit 1; }
	rm -rf $(ENV)
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(ENV)" --file $(SPEC)
	touch $@

$(READY): $(ENV)/.solved pyproject.toml
	$(BIN)/python -m pip install --quiet --no-deps --editable .
	touch $@
