# Two pieces of work, on a branch each.
project
git switch -qc retries
prompt 'Add retries to the uploader'
append upload.go 'package parser'
reply 'We use exponential backoff, as fixed delays overloaded the API.'
prompt 'Good. Cap the backoff at 30 seconds.'
append upload.go 'const cap = 30'
git add . && git commit -qm 'Retry uploads'
reply 'Done.'
hook SessionEnd '"reason":"exit"'
session=c41d07be
git switch -qc lexer main
prompt 'Split the lexer out of the parser'
append lexer.go 'package parser'
limit
