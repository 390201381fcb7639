"""Keeps one tag on exactly the listed subnets."""

from typing import Any

import boto3
import cfnresponse
from botocore.exceptions import ClientError

NEVER_CREATED = "never-created"


def handler(event: dict[str, Any], context: object) -> None:
    physical_id: str = event.get("PhysicalResourceId", NEVER_CREATED)
    try:
        physical_id = apply(event, physical_id)
    except Exception as error:  # without an answer, CloudFormation waits until it times out
        cfnresponse.send(event, context, cfnresponse.FAILED, {}, physical_id, reason=str(error)[:1000])
    else:
        cfnresponse.send(event, context, cfnresponse.SUCCESS, {}, physical_id)


def apply(event: dict[str, Any], physical_id: str) -> str:
    new = event["ResourceProperties"]
    if event["RequestType"] == "Delete":
        if physical_id != NEVER_CREATED:
            untag(new["SubnetIds"], new["Key"], new["Value"])
        return physical_id

    boto3.client("ec2").create_tags(Resources=new["SubnetIds"], Tags=[{"Key": new["Key"], "Value": new["Value"]}])
    old = event.get("OldResourceProperties")
    if old and old["Key"] == new["Key"]:
        untag([s for s in old["SubnetIds"] if s not in new["SubnetIds"]], old["Key"], old["Value"])
    # A new key is a new id, upon which CloudFormation sends a Delete for the old one.
    return "tag:" + str(new["Key"])


def untag(subnet_ids: list[str], key: str, value: str) -> None:
    ec2 = boto3.client("ec2")
    for subnet_id in subnet_ids:
        try:
            # Naming the value spares a tag that someone else has since taken over.
            ec2.delete_tags(Resources=[subnet_id], Tags=[{"Key": key, "Value": value}])
        except ClientError as error:
            # No tag is on a subnet that is gone, or on the malformed id whose update is being rolled back.
            if not error.response["Error"]["Code"].endswith(("NotFound", "Malformed", "InvalidID")):
                raise
