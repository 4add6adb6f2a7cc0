# Completion for bach. Load it with: bach completion fish | source
function __bach_complete
    set -l typed (commandline -opc)
    set -e typed[1]
    set -l current (commandline -ct)
    set -l offers (command bach __complete $typed "$current" 2>/dev/null)
    if set -q offers[1]
        printf '%s\n' $offers
    else
        __fish_complete_path "$current"
    end
end
complete -c bach -f -k -a '(__bach_complete)'
