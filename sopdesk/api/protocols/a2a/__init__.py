"""Published agents over A2A 1.0. The SDK speaks both bindings, and each task is a run."""
