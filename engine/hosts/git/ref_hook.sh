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
        printf '%s %s %s\n' "$ref" "$new" "$(git log --walk-reflogs -1 --no-show-signature --format='%H %gs' "$ref" --)"
    done <"$pending" >>"$trace"
}

if [ "$name" = reference-transaction ]; then
    changes= pending=$trace.$PPID
    while read -r old new ref; do
        changes="$changes$old $new $ref
"
        [ "$1" = prepared ] && note_change
    done
    if [ "$1" != prepared ] && [ -f "$pending" ]; then
        [ "$1" = committed ] && write_changes
        rm -f "$pending"
    fi
fi 2>/dev/null

# While a repository is being created git cannot say, and there are no hooks yet.
theirs=$(git rev-parse --git-path hooks 2>/dev/null)/$name || exit 0
[ -x "$theirs" ] && [ ! "$theirs" -ef "$0" ] || exit 0
[ "$name" = reference-transaction ] || exec "$theirs" "$@"
printf %s "$changes" | "$theirs" "$@"
