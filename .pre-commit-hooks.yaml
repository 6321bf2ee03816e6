- id: vetogate-verify
  name: vetogate verify
  description: Refuse a commit that changes a red zone, an authority file or the policy without a signature.
  entry: vetogate verify --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: "3.2.0"
