BIN := .venv/bin

# make installs a Python that can have gensim, for the tests and the default trainer. conda-forge builds gensim
# for the one in .python-version, but pip finds a wheel only up to 3.13, and none for PyPy or a free-threaded build.
WITH_CONDA := $(shell cat .python-version)
WITH_PIP := 3.13
CHECK := import sys, sysconfig; sys.exit("%d.%d" % sys.version_info[:2] != "$(WITH_PIP)" \
	or sys.implementation.name != "cpython" or bool(sysconfig.get_config_var("Py_GIL_DISABLED")))

# What to try, in order. To choose a Python: make demo PYTHON=/path/to/python3.13
CONDA := $(if $(PYTHON),,micromamba mamba conda)
PYTHON ?= python$(WITH_PIP) python3 python

# The command that creates an environment. conda and uv download a Python. pyenv would follow .python-version.
CREATE = $(shell \
	for conda in $(CONDA); do \
		command -v $$conda >/dev/null && echo "$$conda create --quiet --yes --override-channels \
			--channel conda-forge python=$(WITH_CONDA) pip gensim --prefix" && exit; \
	done; \
	for python in $(PYTHON); do \
		PYENV_VERSION=$(WITH_PIP) "$$python" -c 'import ensurepip; $(CHECK)' 2>/dev/null \
			&& echo "PYENV_VERSION=$(WITH_PIP) $$python -m venv" && exit; \
	done; \
	echo "$$(command -v uv || echo $(LOCAL_UV)) venv --seed --python cpython$(WITH_PIP)")

# Without any of those, pip installs uv here. --target works even where the system's packages are protected.
LOCAL_UV := build/uv/bin/uv
PIP_PYTHON = $(shell cd / && for python in $(PYTHON) python3 python; do \
	"$$python" -m pip --version >/dev/null 2>&1 && echo "$$python" && exit; done)
MISSING := make needs micromamba, conda, uv, or any Python with pip. Install one, and run make again

# An existing environment is kept if it has gensim, or pip can add it.
HAS_GENSIM := import sys, importlib.util as util; sys.exit(sys.version_info < (3, 13) or not util.find_spec("gensim"))
USABLE := $(shell ($(BIN)/python -c '$(HAS_GENSIM)' || $(BIN)/python -c '$(CHECK)') 2>/dev/null && echo yes)

# Some platforms have wheels only for earlier releases of a dependency, such as Numba on Intel Macs.
# -qq also hides setuptools' banner about editable installs.
INSTALL := $(BIN)/pip install -qq --root-user-action=ignore --prefer-binary --editable

.PHONY: demo test lint benchmark

demo: .venv/installed
	$(BIN)/dimbound bound sample

test: .venv/installed-dev
	OPENBLAS_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

benchmark: .venv/installed-dev
	$(BIN)/python -m benchmarks $(if $(PMC),--pmc $(PMC)) $(if $(MCBRB),--mc-brb $(MCBRB))

.venv/installed: pyproject.toml $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/installed-dev: pyproject.toml $(BIN)/pip
	$(INSTALL) '.[dev]'
	touch $@ .venv/installed

ifdef USABLE
$(BIN)/pip:
	$(BIN)/python -m ensurepip --default-pip
else
# There is no .venv, or its Python is gone or cannot have gensim.
.PHONY: $(BIN)/pip
$(BIN)/pip: $(filter $(LOCAL_UV),$(CREATE))
	rm -rf .venv
	$(CREATE) ./.venv
endif

# pip runs outside the checkout, where pyenv does not follow .python-version.
$(LOCAL_UV):
	cd / && $(or $(PIP_PYTHON),$(error $(MISSING))) -m pip install --quiet --target "$(CURDIR)/build/uv" uv
