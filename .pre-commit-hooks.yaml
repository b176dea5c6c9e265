# The hook that adds the rooms to each commit is not here: pre-commit stashes unstaged changes while its hooks run, and
# could not put back those to a task's file. `foxroom hooks install --pre-commit` runs before that, beside pre-commit.
- id: foxroom-close-tasks
  name: Foxroom, complete the tasks that the commit names
  entry: foxroom hooks run post-commit
  language: python
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  verbose: true

- id: foxroom-reservations
  name: Foxroom, warn of files that others have reserved
  entry: foxroom hooks run reservations
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  verbose: true
