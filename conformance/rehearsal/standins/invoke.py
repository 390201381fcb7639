"""Stands in for the Lambda runtime: invoke.py CODE_FOLDER MODULE.FUNCTION, with the event on standard input."""

import importlib
import json
import logging
import signal
import sys
import types
import uuid

# Exiting by an exception makes subprocess kill the kubectl or helm that the handler is waiting for.
signal.signal(signal.SIGTERM, lambda *_: sys.exit("timed out"))
logging.basicConfig()

folder, entry_point = sys.argv[1:]
module, function = entry_point.rsplit(".", 1)
sys.path.insert(0, folder)
context = types.SimpleNamespace(log_stream_name=uuid.uuid4().hex)
getattr(importlib.import_module(module), function)(json.load(sys.stdin), context)
