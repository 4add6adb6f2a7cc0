# Work on a branch of the laptop is cut off. The commands are typed on the desktop.
project
git clone -q . ../desktop
git remote add origin ../desktop && git fetch -q
bach sync ~/Dropbox/bach/app --auto --with-changes
git switch -qc lexer
prompt 'Split the lexer out of the parser. Keep the old API.'
append lexer.go 'package parser'
limit
bach sync
cd ../desktop
bach sync ~/Dropbox/bach/app --auto --with-changes
