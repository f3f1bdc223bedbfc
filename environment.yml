# The whole environment: `make` builds it in .conda/ and then installs this package into it.
name: ironylab
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  # Notebooks
  - jupyterlab
  - ipykernel
  - ipywidgets
  - papermill
  - nbconvert
  - doit>=0.37,<0.38
  # Analysis and figures
  - pandas>=3.0,<4
  - scipy
  - statsmodels>=0.15,<0.16
  - scikit-learn
  - joblib
  - seaborn  # the first release's notebooks import it
  - matplotlib-base
  - pyarrow
  - openpyxl
  - pyyaml
  - tqdm
  - filelock
  - font-ttf-noto-cjk
  # Local models
  - pytorch-cpu>=2.13,<2.14
  # R. We read lme4's internals, so its range is narrow.
  - rpy2
  - r-base=4.5
  - r-lme4>=2.0.6,<2.1
  - r-lmertest
  - r-ordinal
  - libopenblas  # r-ucminf, which ordinal loads, links it without saying so
  # Tests; geepack and blme are references for our GEE and our penalised fits
  - r-geepack
  - r-blme
  - pytest
  - hypothesis
  - ruff
  - mypy
  - hatchling
  - psutil
  - pip:
      - litellm==1.114.*  # 1.82.7 and 1.82.8 were compromised: never leave it open
      - transformers==5.27.*  # conda-forge's build clashes with litellm over huggingface-hub
      - chardet>=7.7,<8
      - json5>=0.12
      - python-calamine
      - pyreadstat
      - krippendorff
      - pooch
      - vaderSentiment
      - playwright  # drives the system's Chromium in the tests
      - pytest-xdist
      - types-PyYAML
      - types-psutil
