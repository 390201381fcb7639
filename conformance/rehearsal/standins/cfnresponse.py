"""Stands in for the module that CloudFormation gives to inline functions. The ResponseURL is a file's path."""

import json
import pathlib
import types

SUCCESS = "SUCCESS"
FAILED = "FAILED"


def send(
    event: dict[str, str],
    context: types.SimpleNamespace,
    responseStatus: str,
    responseData: dict[str, str],
    physicalResourceId: str | None = None,
    noEcho: bool = False,
    reason: str | None = None,
) -> None:
    response = {
        "Status": responseStatus,
        "Reason": reason,
        "PhysicalResourceId": physicalResourceId or context.log_stream_name,
    }
    pathlib.Path(event["ResponseURL"]).write_text(json.dumps(response))
