"""The stand-in's wire: the part of GitHub's REST and GraphQL APIs that we call, in their documented shapes."""

import json
import re
import socketserver
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler
from urllib.parse import parse_qsl, unquote, urlsplit

NOT_FOUND = (404, {"message": "Not Found"}, {})
RATE_LIMITED = (
    403,
    {"message": "API rate limit exceeded for user ID 1."},
    {"x-ratelimit-remaining": "0", "x-ratelimit-reset": "1800000000"},
)


@dataclass
class Request:
    method: str
    host: str
    path: str
    query: dict
    body: dict


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True

    def __init__(self, path, github, token):
        super().__init__(path, Handler)
        self.github, self.token, self.lock = github, token, threading.Lock()


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, sent = urlsplit(self.path), self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.headers.get("Transfer-Encoding") == "chunked":
            while size := int(self.rfile.readline(), 16):
                sent += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        query, body = dict(parse_qsl(url.query)), json.loads(sent or "{}")
        request = Request(self.command, self.headers["Host"], unquote(url.path), query, body)
        with self.server.lock:
            status, document, headers = self.reply_to(request, self.server.github)
        data = document.encode() if isinstance(document, str) else json.dumps(document, ensure_ascii=False).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = answer

    def reply_to(self, request, github):
        github.requests.append(request)
        if self.headers.get("Authorization", "").split()[-1:] != [self.server.token]:
            return 401, {"message": "Bad credentials"}, {}
        if github.outage or github.failures:
            return github.outage or github.failures.pop(0)
        public = github.host == "github.com"
        if request.host != ("api.github.com" if public else github.host):
            return NOT_FOUND
        if request.path == ("/graphql" if public else "/api/graphql"):
            return 200, graphql(github, **request.body["variables"]), {}
        path = request.path if public else request.path.removeprefix("/api/v3")
        if path == "/user":
            return 200, {"login": github.viewer}, {}
        found = re.fullmatch(r"/repos/([^/]+/[^/]+)(.*)", path)
        for pattern, route in ROUTES.items() if found and sees(github, found[1]) else ():
            if arguments := re.fullmatch(pattern, f"{request.method} {found[2]}"):
                return route(github, request, *arguments.groups())
        return NOT_FOUND

    def log_message(self, *args):
        """`github.requests` is the log."""


def sees(github, slug):
    return slug.lower() in (github.slug, *github.others)


def stamp(seconds=None):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def account(login):
    return login and {"login": login}


def graphql(github, owner, name, number=None, after=None):
    slug = f"{owner}/{name}".lower()
    if not sees(github, slug):
        error = {"type": "NOT_FOUND", "path": ["repository"], "message": "Could not resolve to a Repository."}
        return {"data": {"repository": None}, "errors": [error]}
    if number is None:
        pulls, start = sorted(github.pulls.values(), key=lambda pull: -pull.updated_at), int(after or 0)
        nodes = [pull_node(github, slug, pull) for pull in pulls[start : start + 100]]
        info = {"hasNextPage": start + 100 < len(pulls), "endCursor": str(start + 100)}
        return {"data": {"repository": {"pullRequests": {"nodes": nodes, "pageInfo": info}}}}
    if number not in github.pulls:
        error = {"type": "NOT_FOUND", "path": ["repository", "pullRequest"], "message": "Could not resolve to a PR."}
        return {"data": {"repository": {"pullRequest": None}}, "errors": [error]}
    return {"data": {"repository": {"pullRequest": pull_node(github, slug, github.pulls[number])}}}


def pull_node(github, slug, pull):
    return {
        "number": pull.number,
        "url": f"https://{github.host}/{slug}/pull/{pull.number}",
        "title": pull.title,
        "state": pull.state,
        "isDraft": pull.draft,
        "headRefName": pull.head,
        "headRefOid": github.head_commit(pull),
        "baseRefName": pull.base,
        "createdAt": stamp(pull.created_at),
        "updatedAt": stamp(pull.updated_at),
        "merged": pull.state == "MERGED",
        "author": account(pull.author),
        "mergedBy": account(pull.merged_by),
        "mergeCommit": pull.merge_commit and {"oid": pull.merge_commit},
        "repository": {"nameWithOwner": slug},
        "autoMergeRequest": pull.auto_merge_by and {"enabledAt": stamp(), "enabledBy": account(pull.auto_merge_by)},
    }


def page(request, key, items):
    size, number = int(request.query.get("per_page", 30)), int(request.query.get("page", 1))
    link = {"Link": f'<https://{request.host}{request.path}?page={number + 1}>; rel="next"'}
    document = {"total_count": len(items), key: items[(number - 1) * size : number * size]}
    return 200, document, link if number * size < len(items) else {}


def project(github, request):
    settings = {"allow_merge_commit": "merge", "allow_squash_merge": "squash", "allow_rebase_merge": "rebase"}
    return 200, {"full_name": github.slug} | {key: how in github.merge_methods for key, how in settings.items()}, {}


def issue(github, request, number):
    number = int(number)
    if pull := github.pulls.get(number):
        kind, title, at = "pull", pull.title, pull.updated_at
    elif number in github.issues:
        kind, (title, at) = "issues", github.issues[number]
    else:
        return NOT_FOUND
    times = {"created_at": stamp(at), "updated_at": stamp(at)}
    place = {"number": number, "html_url": f"{github.url}/{kind}/{number}"}
    return 200, {"title": title, "state": "open", "user": account(github.viewer), **place, **times}, {}


def open_pulls(github, head):
    return [pull for pull in github.pulls.values() if pull.state == "OPEN" and f"acme:{pull.head}" == head]


def list_pulls(github, request):
    pulls = open_pulls(github, request.query["head"])
    return 200, [{"number": pull.number, "html_url": f"{github.url}/pull/{pull.number}"} for pull in pulls], {}


def create_pull(github, request):
    head, base = request.body["head"], request.body["base"]
    error = None
    if not github.tip(head) or not github.tip(base):
        error = {"field": "base" if github.tip(head) else "head", "code": "invalid"}
    elif open_pulls(github, f"acme:{head}"):
        error = {"code": "custom", "message": f"A pull request already exists for acme:{head}."}
    elif len(request.body["title"]) > 256 or len(request.body["body"]) > 65536:
        error = {"code": "custom", "message": "title or body is too long"}
    if error:
        return 422, {"message": "Validation Failed", "errors": [{"resource": "PullRequest", **error}]}, {}
    url = github.open_pull(head, base, request.body["title"], body=request.body["body"])
    return 201, {"number": int(url.rsplit("/", 1)[1]), "html_url": url}, {}


def merge_pull(github, request, number):
    pull, method = github.pulls[int(number)], request.body.get("merge_method", "merge")
    if reply := github.before_merge():
        return reply
    if request.body.get("sha") not in (None, github.head_commit(pull)):
        return 409, {"message": "Head branch was modified. Review and try the merge again."}, {}
    allowed = pull.state == "OPEN" and not pull.draft and method in github.merge_methods and not github.protection
    if not (sha := allowed and github.merge(pull.number, method=method)):
        return 405, {"message": github.protection or "Pull Request is not mergeable"}, {}
    return 200, {"sha": sha, "merged": True, "message": "Pull Request successfully merged"}, {}


def workflows(github, request):
    listed = enumerate(github.workflows.items())
    return page(request, "workflows", [{"id": at, "name": name, "state": state} for at, (name, state) in listed])


def run_document(github, run, attempt):
    conclusion = run["conclusions"][attempt - 1]
    return {
        "id": run["id"],
        "html_url": f"{github.url}/actions/runs/{run['id']}",
        "workflow_id": list(github.workflows).index(run["workflow"]),
        "event": run["event"],
        "status": "completed" if conclusion else "in_progress",
        "conclusion": conclusion,
        "head_branch": run["branch"],
        "head_sha": run["sha"],
        "run_attempt": attempt,
        "created_at": stamp(),
    }


def workflow_runs(github, request, workflow):
    wanted = (list(github.workflows)[int(workflow)], request.query["branch"])
    runs = [run for run in reversed(github.runs) if (run["workflow"], run["branch"]) == wanted]
    return page(request, "workflow_runs", [run_document(github, run, len(run["conclusions"])) for run in runs])


def one_run(github, request, number, attempt=None):
    run = next((run for run in github.runs if run["id"] == int(number)), None)
    return (200, run_document(github, run, int(attempt or len(run["conclusions"]))), {}) if run else NOT_FOUND


def jobs(github, request, number):
    failed = next(run["failed_jobs"] for run in github.runs if run["id"] == int(number))
    listed = [{"name": "build", "conclusion": "success"}, *({"name": name, "conclusion": "failure"} for name in failed)]
    return page(request, "jobs", listed)


def branch(github, request, name):
    return (200, {"name": name, "commit": {"sha": github.tip(name)}}, {}) if github.tip(name) else NOT_FOUND


def statuses(github, request):
    return page(request, "statuses", github.statuses)


def check_runs(github, request):
    return page(request, "check_runs", github.check_runs)


ROUTES = {
    r"GET ": project,
    r"GET /issues/(\d+)": issue,
    r"GET /pulls": list_pulls,
    r"POST /pulls": create_pull,
    r"PUT /pulls/(\d+)/merge": merge_pull,
    r"GET /actions/workflows": workflows,
    r"GET /actions/workflows/(\d+)/runs": workflow_runs,
    r"GET /actions/runs/(\d+)(?:/attempts/(\d+))?": one_run,
    r"GET /actions/runs/(\d+)/jobs": jobs,
    r"GET /branches/(.+)": branch,
    r"GET /commits/\w+/status": statuses,
    r"GET /commits/\w+/check-runs": check_runs,
}
