"""The one place that decides who a record belongs to, for downloads, sheets and worksheets alike."""
