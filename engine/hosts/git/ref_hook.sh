# Every hook in a traced process tree ends in this script, after a line that sets $name, $trace and $include.
# It notes ref updates, then hands over to the repository's own hook, which sees no sign of it.

case $GIT_CONFIG_PARAMETERS in
*"$include"*)
    GIT_CONFIG_PARAMETERS="${GIT_CONFIG_PARAMETERS%%"$include"*}'include.path'='/dev/null'${GIT_CONFIG_PARAMETERS#*"$include"}"
    ;;
esac

# Only before a transaction can a real change be told from a rewrite of the same value, as `git gc` makes.
note_change() {
    case $ref in HEAD | refs/heads/* | refs/remotes/* | refs/stash) ;; *) return ;; esac
    case $new in ref:*) return ;; *[!0]*) ;; *) return ;; esac
    case $old in *[!0]*) ;; *) old=$(git rev-parse --quiet --verify "$ref") ;; esac
    [ "$old" = "$new" ] || printf '%s %s\n' "$ref" "$new" >>"$pending"
}

# Only after it does the reflog say which command it was.
write_changes() {
    while read -r ref new; do
        logged=$(git log --walk-reflogs -1 --no-show-signature --format='%H %gs' "$ref" --)
        printf '%s %s %s\n' "$ref" "$new" "$logged"
        case "$ref $logged" in "refs/remotes/"*" $new fetch"* | "refs/remotes/"*" $new pull"*) fetched=yes ;; esac
    done <"$pending" >>"$trace"
}

# A fetch makes a transaction for each ref. Once its first has shown what it is, the rest need start no process.
is_more_of_a_fetch() {
    read -r fetch <"$trace.fetch" || return
    [ "$fetch" = "$PPID $PWD" ] || { : >"$trace.fetch"; return 1; } # before the process id can be used again
}

fetched=
if [ "$name" = reference-transaction ]; then
    changes= pending=$trace.$PPID fetching=
    is_more_of_a_fetch && fetching=yes
    while read -r old new ref; do
        changes="$changes$old $new $ref
"
        case "$fetching $1 $ref $new" in
        "yes committed refs/remotes/"*" "*[!0]*) printf '%s %s %s fetch\n' "$ref" "$new" "$new" >>"$trace" ;;
        "yes prepared refs/remotes/"*) ;;
        *" prepared "*) note_change ;;
        esac
    done
    if [ "$1" != prepared ] && [ -f "$pending" ]; then
        [ "$1" = committed ] && write_changes
        rm -f "$pending"
    fi
    [ "$fetching" ] && exit 0
fi 2>/dev/null

# While a repository is being created git cannot say, and there are no hooks yet.
theirs=$(git rev-parse --git-path hooks 2>/dev/null)/$name || exit 0
if [ ! -x "$theirs" ] || [ "$theirs" -ef "$0" ]; then
    [ "$fetched" ] && printf '%s\n' "$PPID $PWD" 2>/dev/null >"$trace.fetch"
    exit 0
fi
[ "$name" = reference-transaction ] || exec "$theirs" "$@"
printf %s "$changes" | "$theirs" "$@"
