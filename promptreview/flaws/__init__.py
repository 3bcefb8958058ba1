"""What is wrong in what a model is sent. `finding.py` runs the checks, one module each."""
