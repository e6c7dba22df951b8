"""`launch.report`: runs become groups, groups become a document, and that is written in several formats."""
