"""The acceptance rule once more, in memory, sharing no code with the server.

It knows git's commits, which of them CI has uploaded, and what each click was on.

The rule leaves a server some freedom, such as which files are a rename. So the model answers each
question twice: what a server *may* accept, and what it *must*. Where the two differ on a commit,
it follows both histories.
"""

from tests.support.acceptance_facts import (
    ABSENT,
    NAME,
    PATHS,
    SLOTS,
    Edit,
    departures,
    edits_between,
    landings,
)


def related(one, other):
    """Whether a server could take a decision on one of these edits for a decision on the other."""
    if not (one.within_a_file or other.within_a_file):
        return True
    if one.new or other.new:
        return one.new == other.new
    return one.old == other.old


class Model:
    def __init__(self):
        self.clicks, self.main, self._trails = [], [], {}

    # What happens

    def uploaded(self, commit):
        """A late commit of main changes the history of all that came after it."""
        self._trails.clear()
        if commit in self.main:
            for each in self.main[self.main.index(commit) :]:
                each.has_landed = set()
        self._settle(since=commit)

    def clicked(self, click):
        click.trails = self.trails(click.commit)
        if not click.approves:
            click.aimed_at = self._aim(click)
        self.clicks.append(click)
        self._settle()

    def taken_back(self, click, user):
        click.state = "undone" if user == click.user else "withdrawn"
        click.too_late = {
            (path, edit)
            for each in click.shown
            for path in (each.old_path, each.path)
            for edit in each.edits
            if self._may_have_landed(each.path, edit)
        }
        self._settle()

    def _settle(self, since=None):
        known = [each for each in self.main if each.run]
        sure = known[known.index(since) :] if since in known else known[-1:]
        self._trails.clear()
        for commit in known:
            for path, trails in self.trails(commit).items():
                for trail in trails:
                    if self._may_accept(commit, path, trail):
                        commit.may_have_landed.add((path, trail))
                    if commit in sure and self._must_accept(commit, path, trail):
                        commit.has_landed.add((path, trail))

    # What was accepted before a commit

    def trails(self, commit):
        """For each path, every list of accepted contents that can have led up to this commit."""
        if commit not in self._trails:
            before = next((each for each in commit.ancestors if each.run), None)
            self._trails[commit] = {
                path: self._trails_after(before, path) if before else {(ABSENT,)} for path in PATHS
            }
        return self._trails[commit]

    def _trails_after(self, commit, path):
        found = set()
        for trail in self.trails(commit)[path]:
            if trail[-1] == commit.at(path):
                may, must = False, False
            elif commit.branch == "main":
                may = (path, trail) in commit.may_have_landed
                must = (path, trail) in commit.has_landed
            else:
                may = self._may_accept(commit, path, trail)
                must = self._must_accept(commit, path, trail)
            if may:
                found.add((*trail, commit.at(path)))
            if not must:
                found.add(trail)
        return found

    def _may_have_landed(self, path, edit):
        return any(
            landed == path and (edit.slot == NAME or commit.at(path)[edit.slot] == edit.new)
            for commit in self.main
            for landed, trail in commit.may_have_landed
            if trail[-1] != commit.at(landed)
            and (edit.slot == NAME or trail[-1][edit.slot] != edit.new)
        )

    # Which decisions are in force

    def _later(self, click):
        """A person's later decision replaces their earlier one, unless they undo it."""
        later = self.clicks[self.clicks.index(click) + 1 :]
        return [each for each in later if each.user == click.user and each.state != "undone"]

    def _surely_stands(self, click, edit):
        return click.state == "standing" and not any(
            (each.approves != click.approves or each.state == "withdrawn")
            and any(related(edit, other) for other in each.edits)
            for each in self._later(click)
        )

    def _approvals(self, paths):
        """Each edit that an approval showed at one of these paths and that may still stand."""
        for click in self.clicks:
            for shown in click.shown if click.approves else ():
                for edit in shown.edits if {shown.old_path, shown.path} & paths else ():
                    if click.state == "standing" or (shown.path, edit) in click.too_late:
                        yield click, shown, edit

    def _may_be_rejected(self, edit):
        return any(
            related(edit, rejected)
            and not (
                edit == rejected
                and edit.within_a_file
                and any(each.approves and edit in each.edits for each in self._later(click))
            )
            for click in self.clicks
            if not click.approves and click.state == "standing"
            for rejected in click.edits
        )

    def _aim(self, click):
        """A rejection is about the edits that are not approved yet, or all if all are."""
        if len(click.edits) == 1:
            return click.edits
        asked = [(each, edit) for each in click.shown for edit in each.edits]
        if all(
            edit.within_a_file and self._surely_approved(each.path, trail, edit)
            for each, edit in asked
            for trail in click.trails[each.path]
        ):
            return click.edits
        return {
            edit
            for each, edit in asked
            if not any(
                other.slot == edit.slot and other.new == edit.new
                for _, _, other in self._approvals({each.old_path, each.path})
            )
        }

    # What a server may accept

    def _may_accept(self, commit, path, trail):
        old, new = trail[-1], commit.at(path)
        if self._covered({path}, trail, new):
            return True
        for click, shown, edit in self._approvals({path}):
            if edit.slot != NAME:
                continue
            if new == ABSENT and self._renames(commit, path, edit.new):
                return True
            sources = self.trails(commit)[edit.old] if edit.new == path and new != ABSENT else ()
            if old == ABSENT and any(
                self._covered({edit.old, path}, source, new)
                and source[-1] != ABSENT
                and self._unspent(click, shown, source, Edit(0, source[-1][0], None))
                for source in sources
            ):
                return True
        return False

    def _renames(self, commit, path, target):
        """Whether approved renames lead from `path`, through `target`, to a file of this commit."""
        further = {
            edit.new
            for _, _, edit in self._approvals({target})
            if edit.slot == NAME and edit.old == target
        }
        return target != path and any(each in commit.tree for each in {target, *further})

    def _unspent(self, click, shown, trail, edit):
        """Whether the click came after every time that this edit landed and was undone."""
        seen = click.trails[shown.old_path] | click.trails[shown.path]
        return landings(trail, edit) <= max(landings(each, edit) for each in seen)

    def _covered(self, paths, trail, new):
        """Whether each edit was shown, at once or in steps that add up to it."""
        approvals = [
            (click, shown, edit)
            for click, shown, edit in self._approvals(paths)
            if self._unspent(click, shown, trail, edit)
        ]
        for wanted in edits_between(trail[-1], new):
            # Steps that have landed together are spent together, so one must be newer than that.
            reached = {(wanted.old, False)}
            for _ in range(len(SLOTS[wanted.slot]) + 1):
                reached |= {
                    (edit.new, fresh or self._unspent(click, shown, trail, wanted))
                    for click, shown, edit in approvals
                    for value, fresh in reached
                    if (edit.slot, edit.old) == (wanted.slot, value)
                }
            if (wanted.new, True) not in reached:
                return False
        return True

    # What a server must accept, and must refuse

    def _surely_approved(self, path, trail, edit):
        return any(
            click.approves
            and shown.old_path == shown.path == path
            and edit in shown.edits
            and self._surely_stands(click, edit)
            and {departures(each, edit) for each in click.trails[path]} == {departures(trail, edit)}
            for click in self.clicks
            for shown in click.shown
        )

    def _must_accept(self, commit, path, trail):
        old, new = trail[-1], commit.at(path)
        edits = edits_between(old, new)
        if ABSENT not in (old, new) or not edits:
            return all(
                self._surely_approved(path, trail, edit) and not self._may_be_rejected(edit)
                for edit in edits
            )
        # Which files are a rename is the server's guess, and the same trees get the same guess.
        trails = self.trails(commit)
        return all(len(each) == 1 for each in trails.values()) and any(
            click.approves
            and (click.commit.tree, click.trails) == (commit.tree, trails)
            and path in (shown.old_path, shown.path)
            and shown.edits == shown.all_edits
            and all(
                self._surely_stands(click, edit) and not self._may_be_rejected(edit)
                for edit in shown.edits | edits
            )
            for click in self.clicks
            for shown in click.shown
        )

    def _must_refuse(self, commit, path, trail):
        old, new = trail[-1], commit.at(path)
        # A file that comes may be one that goes, under another name.
        sources = [
            each[-1]
            for other in PATHS
            for each in self.trails(commit)[other]
            if other not in commit.tree and each[-1] != ABSENT
        ]
        for click in self.clicks:
            for edit in click.aimed_at:
                if edit.within_a_file and old != ABSENT:
                    held = edit in edits_between(old, new)
                elif edit.within_a_file:
                    held = edit.new != "" and new[edit.slot] == edit.new
                    held &= all(each[edit.slot] != edit.new for each in sources)
                else:
                    held = any(
                        (each.old_path, each.path, each.old, each.new) == (path, path, old, new)
                        and edit in each.edits
                        for each in click.shown
                    )
                    held &= (click.commit.tree, click.trails) == (commit.tree, self.trails(commit))
                if held and self._surely_stands(click, edit):
                    if not self._may_have_landed(path, edit):
                        return True
                    # It landed once, but a second attempt is a change of its own.
                    if commit in self.main or self.main[-1] in commit.ancestors:
                        return (path, trail) not in commit.may_have_landed
        return False

    # The three answers

    def _each_path(self, commit, how, question):
        return [
            how(question(commit, path, trail) for trail in trails)
            for path, trails in self.trails(commit).items()
        ]

    def may_pass(self, commit):
        def acceptable(commit, path, trail):
            return (path, trail) in commit.may_have_landed or self._may_accept(commit, path, trail)

        return all(self._each_path(commit, any, acceptable))

    def must_pass(self, commit):
        return all(self._each_path(commit, all, self._must_accept))

    def must_fail(self, commit):
        return any(self._each_path(commit, all, self._must_refuse))
