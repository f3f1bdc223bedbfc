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
  - pandoc>=3.12  # writes the Word file of `ironylab share`, and the site's formulas
  # Analysis and figures
  - pandas>=3.0,<4
  - scipy
  - statsmodels>=0.15,<0.16
  - scikit-learn
  - joblib
  - seaborn
  - matplotlib-base
  - pyarrow
  - openpyxl
  - pyyaml
  - tqdm
  - filelock
  - lazy-loader
  - platformdirs
  - font-ttf-noto-cjk
  # Local models
  - pytorch-cpu>=2.13,<2.14
  # R, and all that pymer4 imports: it declares no dependencies of its own
  - rpy2
  - polars
  - formulae
  - r-base=4.5
  - r-lme4>=2.0
  - r-lmertest
  - r-emmeans
  - r-boot
  - r-tibble
  - r-broom
  - r-broom.mixed
  - r-insight
  - r-parameters
  - r-performance
  - r-report
  - r-blme
  - r-ordinal
  - libopenblas  # r-ucminf, which ordinal loads, links it without saying so
  # Tests; geepack is the reference for our GEE
  - r-geepack
  - pytest
  - hypothesis
  - ruff
  - mypy
  - hatchling
  - psutil
  - pip:
      - pymer4==0.9.2  # the interface changed wholly at 0.9
      - great-tables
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
      # The site. A warning fails its build, and a new release may bring new ones.
      - sphinx==9.1.*
      - myst-nb==1.4.*
      - myst-parser==5.2.*
      - numpydoc==1.11.*
      - pydata-sphinx-theme==0.26.*
      - beautifulsoup4
