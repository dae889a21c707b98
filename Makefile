# `make help` lists the targets. local.mk, if there is one, may set PYTHON (use that environment) and STUDY.

# These names mean other things elsewhere: on GitHub's runners CONDA is a folder. So the environment's values are
# dropped, but for a PYTHON that has airside and a SCHEDULER that is an address. Make's command line sets any of them.
$(foreach name,CONDA ENV BASE N ONLY LAB_OPTIONS,$(eval $(name) :=))
PYTHON := $(if $(PYTHON),$(shell "$(PYTHON)" -c 'import airside' 2>/dev/null && echo "$(PYTHON)"))
SCHEDULER := $(if $(findstring :,$(SCHEDULER)),$(SCHEDULER),$(AIRSIDE_SCHEDULER))

-include local.mk
STUDY ?= demo

ifndef PYTHON
PYTHON := $(CURDIR)/.venv/bin/python
ENV := .venv/.built
endif
PY := "$(PYTHON)"
ifndef CONDA
CONDA := $(shell test -f .venv/pyvenv.cfg || command -v micromamba || command -v mamba || command -v conda)
endif

export JUPYTER_PREFER_ENV_PATH := 1
export AIRSIDE_SCHEDULER := $(SCHEDULER)
ifneq ($(AIRSIDE_DATA),)
# Notebooks run in their own folder, so a relative path has to become absolute.
override AIRSIDE_DATA := $(shell CDPATH= cd "$(AIRSIDE_DATA)" && pwd)
export AIRSIDE_DATA
$(if $(AIRSIDE_DATA),,$(error AIRSIDE_DATA is not a folder))
endif

STUDY_FILE := data/studies/$(STUDY).toml
STUDIES := $(basename $(notdir $(wildcard data/studies/*.toml)))
$(if $(and $(filter $(STUDIES),$(STUDY)),$(wildcard $(STUDY_FILE))),,$(error No study '$(STUDY)'. There are: $(STUDIES)))
$(if $(filter-out quick full paper,$(EFFORT)),$(error EFFORT is quick, full or paper))

# A study runs notebook 00, the notebooks that notebooks/PART.needs lists for each of its parts, then 15 and 16.
OUT := build/$(STUDY)
PARTS := $(sort $(shell LC_ALL=C sed -nE 's/^[^a-z\#]*\[ *(capacity|taxi|states) *[].].*/\1/p' $(STUDY_FILE)))
NEEDS := $(shell sed -nE 's/[: ]+/,/g; /^[0-9]/p' $(wildcard $(PARTS:%=notebooks/%.needs)) /dev/null)
comma := ,
executed = $(patsubst notebooks/%,$(OUT)/%,$(sort $(wildcard $(patsubst %,notebooks/%_*.ipynb,$1))))
NUMBERS := $(foreach line,$(NEEDS),$(firstword $(subst $(comma), ,$(line))))
ALL := $(call executed,00 $(NUMBERS) 15 16)
CHOSEN := $(if $(N),$(call executed,$(N)),$(ALL))
in_clone = $(if $(wildcard pyproject.toml),,$(error make $@ is for a clone of airside itself))

# The whole demo runs two notebooks at once, each on half of the cores. Notebook 05 ends last, so it may use them all.
ifeq ($(STUDY)$(N)$(filter-out all report refresh,$(MAKECMDGOALS)),demo)
MAKEFLAGS += --jobs=2
HALF := $(shell expr \( $$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1 \) / 2)
export OMP_NUM_THREADS := $(HALF)
$(filter-out $(call executed,05),$(ALL)): export LOKY_MAX_CPU_COUNT := $(HALF)
$(call executed,05): export LOKY_MAX_CPU_COUNT := $(shell expr 2 \* $(HALF))
endif

.PHONY: all notebook test env lab report bench leaderboard review refresh clean help changed
.DELETE_ON_ERROR:

all: $(ALL) ## run STUDY (demo) at EFFORT (quick, full, paper; else as stored); SCHEDULER=tcp://host:port uses Dask

notebook: $(CHOSEN) ## run notebook N=04 and what it needs; ONLY=1 skips what it needs
	$(if $^,,$(error No notebook has the number '$(N)'))

test: $(ENV) ## ruff, mypy, pytest, then nbval over the notebooks with their tables against the references
	$(in_clone)
	$(PY) -m ruff check .
	$(PY) -m ruff format --check .
	$(PY) -m mypy
	$(PY) -m pytest tests notebooks --nbval --nbval-current-env --maxfail 5 --numprocesses auto --maxprocesses 8

env: $(ENV) ## build the environment in .venv

lab: $(ENV) ## open JupyterLab
	$(PY) -m jupyterlab --LabApp.default_url=/lab/tree/notebooks/00_overview.ipynb $(LAB_OPTIONS)

report: all ## write self-contained HTML to build/STUDY/report
	$(PY) -m airside.compendium.make.report $(STUDY) $(filter-out $(call executed,16),$(ALL))

bench: $(ENV) ## time everything beside its baseline, or ONLY=name, and update docs/performance.md
	$(in_clone)
	$(PY) tests/benchmarks/main.py $(ONLY)

leaderboard: $(ENV) ## score every built-in model on STUDY's frozen task
	$(in_clone)
	$(PY) -m airside.compendium.make.leaderboard $(STUDY)

review: $(ENV) ## show how verdicts, metrics, figures and notebooks differ from BASE (main), also in build/review.html
	@$(PY) -m airside.compendium.make.review "$(or $(BASE),main)"

refresh: $(CHOSEN) ## accept the demo's results, or those of N="04 05", as the new references
	$(if $(filter demo/ demo/quick,$(STUDY)/$(EFFORT)),,$(error References come from the demo study at quick effort))
	$(PY) -m airside.compendium.make.refresh $^

clean: ## forget STUDY's executed notebooks, intermediate results and cached fits
	rm -rf $(OUT) data/processed/$(STUDY)

help: ## list the targets
	@sed -nE 's/^([a-z]+):.*## /\1|/p' Makefile | awk -F'|' '{printf "make %-12s %s\n", $$1, $$2}'

.venv/.built: environment.yml pyproject.toml
ifneq ($(CONDA),)
	"$(CONDA)" env create --yes --prefix "$(CURDIR)/.venv" --file environment.yml
	$(PY) -m pip install --quiet --no-deps --no-build-isolation --editable .
else
	test -x $(PY) || python3.14 -m venv .venv
	$(PY) -m pip install --editable ".[test]"
endif
	touch $@

# papermill runs the notebook. Beside the executed copy goes a .d file that lists the modules and inputs it read.
$(OUT)/%.ipynb: notebooks/%.ipynb $(STUDY_FILE) $(ENV)
	@echo "== $* ($(STUDY)$(EFFORT:%=$(comma) %))"
	@$(PY) -m airside.compendium.make.execute $(STUDY) "$(EFFORT)" $< $@

# Dates miss a file that mv or unzip has replaced, so contents are compared too, and the effort.
EXECUTED := $(wildcard $(sort $(ALL) $(CHOSEN)))
ifneq ($(EXECUTED),)
CURRENT := $(shell $(PY) -m airside.compendium.make.stale "$(EFFORT)" "$(AIRSIDE_DATA)" $(EXECUTED))
$(foreach target,$(filter-out $(CURRENT),$(EXECUTED)),$(eval $(target): changed))
endif

ifndef ONLY
after = $(eval $(call executed,$(firstword $1)): $(call executed,$(filter-out $(firstword $1),$1)))
$(foreach line,$(NEEDS) 15$(comma)00 $(NUMBERS:%=15$(comma)%) 16$(comma)15,$(call after,$(subst $(comma), ,$(line))))
endif
-include $(wildcard $(OUT)/*.d)
