"""Adding a worktree for an agent, and removing it."""

import os
import shutil
from collections.abc import Iterator

from foxroom.core import files
from foxroom.core.errors import BadInput, Refused
from foxroom.git.checkout import Checkout
from foxroom.git.head import branch_of
from foxroom.git.program import GitFailed, ask, git, git_paths, object_named, run_git


def path_for(checkout: Checkout, name: str) -> str:
    """Return where an agent's worktree goes. The path's last part also names its branch."""
    if chosen := ask(checkout, "config", "--type=path", "foxroom.worktrees"):
        folder = os.path.join(checkout.main_root(), chosen)
    else:
        folder = f"{_stem_of(checkout)}.worktrees"
    return f"{os.path.realpath(folder)}/{plain_name(name)}"


def plain_name(name: str) -> str:
    return "".join(character if character.isalnum() or character in "_-" else "-" for character in name)


def _stem_of(checkout: Checkout) -> str:
    """Return the repository's own path, so that its worktrees go beside it and into no other checkout."""
    parent, name = os.path.split(checkout.common_dir)
    outer, is_a_submodule, _ = checkout.common_dir.partition("/.git/")
    if is_a_submodule:
        return f"{outer}-{plain_name(os.path.basename(checkout.main_root()))}"
    return parent if name.startswith(".") else checkout.common_dir.removesuffix(".git")


def branch_for(checkout: Checkout, path: str) -> str:
    """Name the branch on which a worktree starts."""
    branch = (ask(checkout, "config", "foxroom.branchPrefix") or "") + os.path.basename(path)
    if ask(checkout, "check-ref-format", "--branch", branch) != branch:
        hint = "Give the agent another name, or mend: git config foxroom.branchPrefix PREFIX"
        raise BadInput("bad_name", f"{branch!r} cannot name a branch.", hint)
    return branch


def worktree_at(checkout: Checkout, path: str) -> Checkout | None:
    return next((one for one in (checkout, *checkout.siblings()) if one.root == path), None)


def require_commit(checkout: Checkout) -> None:
    if object_named(checkout, "HEAD") is None:
        hint = "Make one: git commit --allow-empty -m Start"
        raise Refused("no_commit", "A worktree needs a commit to start from.", hint)


def require_room_for(checkout: Checkout, path: str) -> None:
    """Refuse one that could not be added."""
    if worktree_at(checkout, path):
        return
    require_commit(checkout)
    if os.path.lexists(path) and (not os.path.isdir(path) or os.listdir(path)):
        hint = "Move it away, or give the agent another name."
        raise Refused("in_the_way", f"{path} exists, and is no worktree of this repository.", hint)
    branch = branch_for(checkout, path)
    if (holder := _checked_out(checkout).get(branch, path)) != path:
        hint = "An agent's branch has its name, so give it another."
        raise Refused("branch_in_use", f"The branch {branch} is checked out in {holder}.", hint)


def has_branch(checkout: Checkout, path: str) -> bool:
    return object_named(checkout, f"refs/heads/{branch_for(checkout, path)}") is not None


def add(checkout: Checkout, path: str, start: str) -> str | None:
    """Add a worktree, on its old branch or a new one from `start`. If git's hook fails, return what it said."""
    require_room_for(checkout, path)
    branch = branch_for(checkout, path)
    # --force only takes the place of a worktree whose folder has been deleted.
    was_here = f"worktree {path}" in git(checkout, "worktree", "list", "--porcelain").splitlines()
    what = [path, branch] if has_branch(checkout, path) else ["--no-track", "-b", branch, path, start]
    failed, _, errors = run_git(checkout, ["worktree", "add", "--quiet", *(["--force"] if was_here else []), *what])
    said = errors.decode(errors="replace").strip()
    if worktree_at(checkout, path) is None:
        raise GitFailed("worktree", said)
    return (said or f"it exited with {failed}") if failed else None


def unsaved_work(worktree: Checkout, besides: str) -> str | None:
    """Name something outside one folder that would be lost with it, whatever git is set to show."""
    shown = ("--porcelain", "--no-renames", "--untracked-files=all", "--ignore-submodules=none")
    if changed := git_paths(worktree, "status", *shown, "--", ".", f":(exclude){besides}"):
        return changed[0][3:]
    stray = ask(worktree, "rev-list", "-1", "--abbrev-commit", "HEAD", "--not", "--branches", "--tags", "--remotes")
    return f"the commit {stray}" if stray else next(_with_own_commits(worktree), None)


def _with_own_commits(worktree: Checkout) -> Iterator[str]:
    """Yield the repositories in the worktree's folders, ignored ones too, that have commits which no remote has."""
    entries = (entry.partition("\t") for entry in git_paths(worktree, "ls-files", "--stage"))
    linked = [path for about, _, path in entries if about.startswith("160000")]
    for path in (*linked, *(path for path in git_paths(worktree, "ls-files", "--others") if path.endswith("/"))):
        folder = os.path.join(worktree.root, path)
        if os.path.isdir(git_folder := f"{folder}/.git"):
            inner = Checkout(folder, git_folder, git_folder)
            if ask(inner, "rev-list", "-1", "--all", "--not", "--remotes", "--tags"):
                yield f"the commits of the repository {path}"


def remove(checkout: Checkout, path: str) -> None:
    """Remove a worktree. Its branch stays, and so do the commits of its submodules."""
    if worktree := worktree_at(checkout, path):
        _keep_submodules(worktree)
    if f"worktree {path}" in git(checkout, "worktree", "list", "--porcelain").splitlines():
        git(checkout, "worktree", "remove", "--force", path)
    if os.path.isdir(parent := os.path.dirname(path)) and not os.listdir(parent):
        os.rmdir(parent)


def _keep_submodules(worktree: Checkout) -> None:
    """Keep the commits of a worktree's submodules.

    A worktree has repositories of its own for its submodules, which go with it. The clone's get their commits.
    """
    for folder, subfolders, names in os.walk(f"{worktree.git_dir}/modules"):
        if "HEAD" not in names or "objects" not in subfolders:
            continue
        subfolders[:] = [one for one in subfolders if one == "modules"]
        target = os.path.join(worktree.common_dir, os.path.relpath(folder, worktree.git_dir))
        source, bare = Checkout(folder, folder, folder), ("--git-dir=.", "--work-tree=.")
        if not os.path.exists(f"{target}/HEAD"):  # the main checkout has yet to initialize it, and will use this
            shutil.copytree(folder, target, ignore=shutil.ignore_patterns("modules", "index"), dirs_exist_ok=True)
            ask(source, *bare, "config", f"--file={target}/config", "--unset", "core.worktree")
        unpushed = ("rev-list", "--all", "--reflog", "--not", "--remotes")
        if commits := git(source, *bare, *unpushed).split():
            tips = git(source, *bare, "merge-base", "--independent", *commits).split()
            refspecs = (f"{tip}:refs/heads/kept-from-{worktree.name}-{tip[:8]}" for tip in tips)
            git(source, *bare, "-c", "protocol.file.allow=always", "push", "--quiet", "--no-verify", target, *refspecs)


def remove_branch(checkout: Checkout, path: str) -> None:
    """Remove a branch, unless it has commits of its own."""
    ask(checkout, "branch", "--delete", branch_for(checkout, path))


def _checked_out(checkout: Checkout) -> dict[str, str]:
    """Return the path of each branch that is checked out."""
    found, path = {}, ""
    for line in git(checkout, "worktree", "list", "--porcelain").splitlines():
        if line.startswith("worktree "):
            path = line.removeprefix("worktree ")
        elif line.startswith("branch refs/heads/"):
            found[line.removeprefix("branch refs/heads/")] = path
    return found


def holder_of(checkout: Checkout, name: str) -> Checkout | None:
    """Find the checkout that is on a branch, or that is rebasing it."""
    for one in (checkout, *checkout.siblings()):
        rebased = (files.read(f"{one.git_dir}/{folder}/head-name") for folder in ("rebase-merge", "rebase-apply"))
        if branch_of(one) == name or f"refs/heads/{name}\n".encode() in rebased:
            return one
    return None
