#compdef bach
# Completion for bach. After compinit, load it with: source <(bach completion zsh)
_bach() {
    local line value
    local -a offers
    for line in ${(f)"$(command bach __complete "${(@Q)words[2,CURRENT]}" 2>/dev/null)"}; do
        value=${${line%%$'\t'*}//\\/\\\\}
        offers+=("${value//:/\\:}:${line#*$'\t'}")
    done
    if (( $#offers )); then
        _describe -V bach offers
    else
        _files
    fi
}
if [[ $funcstack[1] == _bach ]]; then
    _bach "$@"
else
    compdef _bach bach
fi
