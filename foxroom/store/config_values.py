"""The format of `.foxroom/`, and where its config may say that history goes."""

FORMAT = 1
WITH_CODE, SYNC_BRANCH, LOCAL_ONLY = "code", "sync-branch", "local"
