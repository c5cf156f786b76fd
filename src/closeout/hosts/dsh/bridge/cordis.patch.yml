# The layer for `dsh plugin add`. Its id differs from the row that `closeout install dsh` writes,
# because some DSH versions refuse to boot when two rows share one.
- insert:
    - id: closeout-bundle
      name: dsh-closeout
