"""`python -S relay.py FOLDER ARGUMENTS` is a quick stand-in for `python ARGUMENTS`.

It is for a Python that the product starts. The warm one behind FOLDER's pipes does the work.
"""

# Without pathlib, which is slow to import.
# ruff: noqa: PTH109, PTH123

import json
import os
import sys

folder, *arguments = sys.argv[1:]
outputs = [f"{folder}/out", f"{folder}/errors"]
for path in outputs:
    open(path, "w").close()
job = {
    "arguments": arguments,
    "cwd": os.getcwd(),
    "environment": dict(os.environ),
    "outputs": outputs,
}
with open(f"{folder}/jobs", "w") as jobs, open(f"{folder}/answers") as answers:
    print(json.dumps(job), file=jobs, flush=True)
    status = int(answers.readline())
for path, stream in zip(outputs, (sys.stdout, sys.stderr), strict=True):
    with open(path) as said:
        stream.write(said.read())
sys.exit(status)
