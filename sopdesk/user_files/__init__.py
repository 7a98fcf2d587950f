"""Each user's own files: attachments and the workspace."""
