"""The words in which tools and agents describe defects."""

FILLER = """
    a an the of in on at to for from by with via through into as and or but not no is are was be been being it its this
    that which when if can could may might should would will does do has have there here then than so any all also
    use used using uses usage call called calls detected found possible possibly probable probably potential
    potentially likely seems consider avoid instead explicit explicitly specified issue problem bug error risk
    vulnerability vulnerable line lines code python name named variable local value function method statement
    expression module class object type data vector based too already inside within get gets given allow allows
"""
"""They say nothing about which defect it is."""

SYNONYMS = (
    "unused, never used, not used, never read, assigned to but never used, unreferenced",
    "undefined, not defined, unresolved, nameerror",
    "unbound, before assignment, uninitialized, uninitialised, unboundlocalerror",
    "shadow, redefine, redefinition, already defined, reimport, redeclare",
    "builtin, built in",
    "import",
    "wildcard, star import, unable to detect undefined names",
    "except, exception, catch, caught, exception handling",
    "broad, blind, too general, overly broad, catch all",
    "bare, no exception type",
    "swallow, silently ignore, silence, suppress",
    "raise, reraise, re raise, throw, rethrow",
    "unchained, raise from err, raise from none, raise missing from, raise without from, exception chaining",
    "self assignment, self assigning, to itself",
    "temporary, temp, tmp",
    "mutable, dangerous default",
    "useless, pointless, no effect, unnecessary, not be necessary, redundant, needless",
    "unreachable, dead code, never run, never execute",
    "closure, cell variable, cell var, does not bind, late binding",
    "log, logger",
    "format, interpolation, interpolate",
    "concatenate, concatenation, concat",
    "injection, inject, untrusted, unsanitized, unsanitised, unescaped, user input, user controlled",
    "sql, query, sqli",
    "shell, command, subprocess, os system",
    "xss, cross site scripting",
    "traversal",
    "eval",
    "exec",
    "assert",
    "global",
    "lambda",
    "hardcoded, hard coded, embedded, committed",
    "secret, password, credential, api key, token",
    "hash, digest",
    "deserialize, deserialization, unpickle, pickle",
    "tls, ssl, certificate",
    "timeout, time out, hang",
    "leak, never closed, not closed, unclosed, left open, context manager",
    "null, none, nil, undefined value",
    "race, toctou, unsynchronized, not thread safe",
    "flaky, intermittent",
    "duplicate, repeated",
    "typo, misspell, misspelt, misspelling",
    "off by one, out of bounds, out of range, indexerror",
    "division by zero, divide by zero, zerodivisionerror",
    "deprecated, obsolete",
)
"""Each group says one thing about a defect."""

QUALIFIERS = (
    "argument, parameter, arg, param",
    "missing, without, lack, absent",
    "insecure, unsafe, dangerous, weak, risky",
    "file, directory, folder, handle, resource",
)
"""The same, for what many kinds of defect have in common."""
