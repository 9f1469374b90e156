"""What GitHub says of pull requests, issues and runs. Times are Unix seconds."""

from datetime import datetime
from typing import Annotated

from pydantic import AliasPath, BaseModel, BeforeValidator, ConfigDict, Field


def _unix_time(value: object) -> object:
    return datetime.fromisoformat(value).timestamp() if isinstance(value, str) else value


Time = Annotated[float, BeforeValidator(_unix_time)]


class Document(BaseModel):
    """The part of a reply that we read."""

    model_config = ConfigDict(frozen=True, populate_by_name=True, defer_build=True)


PULL_FIELDS = """
    number url title state isDraft headRefName headRefOid baseRefName createdAt updatedAt merged
    author { login } mergedBy { login } mergeCommit { oid } repository { nameWithOwner }
    autoMergeRequest { enabledAt enabledBy { login } }
"""


class Pull(Document):
    number: int
    url: str
    title: str
    state: Annotated[str, BeforeValidator(str.lower)]
    """`open`, `closed` or `merged`."""
    draft: bool = Field(validation_alias="isDraft")
    head_ref: str = Field(validation_alias="headRefName")
    head_commit: str = Field(validation_alias="headRefOid")
    base_ref: str = Field(validation_alias="baseRefName")
    author: str | None = Field(None, validation_alias=AliasPath("author", "login"))
    """None once the account is deleted."""
    created_at: Time = Field(validation_alias="createdAt")
    updated_at: Time = Field(validation_alias="updatedAt")
    merged: bool
    merged_by: str | None = Field(None, validation_alias=AliasPath("mergedBy", "login"))
    merge_commit: str | None = Field(None, validation_alias=AliasPath("mergeCommit", "oid"))
    auto_merge: Annotated[bool, BeforeValidator(bool)] = Field(validation_alias="autoMergeRequest")
    auto_merge_by: str | None = Field(None, validation_alias=AliasPath("autoMergeRequest", "enabledBy", "login"))
    repository: str = Field(validation_alias=AliasPath("repository", "nameWithOwner"))
    ours: bool = True
    """False if a link led to another repository, where its number and branches mean nothing to this one."""


class Issue(Document):
    number: int
    url: str = Field(validation_alias="html_url")
    title: str
    state: str
    author: str | None = Field(None, validation_alias=AliasPath("user", "login"))
    created_at: Time
    updated_at: Time


class CiRun(Document):
    """One run of an Actions workflow, at its latest attempt."""

    id: int
    url: str = Field(validation_alias="html_url")
    workflow_id: int
    event: str
    status: str | None
    conclusion: str | None
    head_ref: str | None = Field(validation_alias="head_branch")
    head_commit: str = Field(validation_alias="head_sha")
    attempt: int = Field(1, validation_alias="run_attempt")
    created_at: Time


class Account(Document):
    login: str


class Project(Document):
    """A repository's settings. Those on merging are shown only to who may push."""

    full_name: str
    allow_merge_commit: bool = True
    allow_squash_merge: bool = True
    allow_rebase_merge: bool = True
