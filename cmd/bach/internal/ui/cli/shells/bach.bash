# Completion for bach. Load it with: source <(bach completion bash)
_bach() {
    local line quoted current=${COMP_WORDS[COMP_CWORD]}
    COMPREPLY=()
    while IFS= read -r line; do
        line=${line%%$'\t'*}
        # A name is text: it is quoted for the line, and never expanded.
        printf -v quoted %q "$line"
        case $current in
            \'*) [[ $line == "${current:1}"* && $line != *\'* ]] && COMPREPLY+=("$line") ;;
            \"*) [[ $line == "${current:1}"* && $line != *[\"\$\`\\!]* ]] && COMPREPLY+=("$line") ;;
            *) [[ $quoted == "$current"* ]] && COMPREPLY+=("$quoted") ;;
        esac
    done < <(command bach __complete "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)
    return 0
}
complete -o default -F _bach bach
