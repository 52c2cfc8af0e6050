.PHONY: stubs

stubs:
	.venv/bin/python scripts/generate_stubs.py
