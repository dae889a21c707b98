# The hooks use the project's own environment (make env), so they agree with make test.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, jupyter]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, jupyter]
      - id: stored-notebooks
        name: notebooks hold the outputs that make refresh wrote
        entry: .venv/bin/python -m pytest -q tests/test_stored_results.py
        language: system
        files: ^(notebooks|figures|tests/references)/
        pass_filenames: false
