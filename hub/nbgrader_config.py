"""nbgrader's exchange, for every account on the hub. A course's own configuration adds to this."""

import glob
import os
import pwd
import shutil
import stat
import tempfile
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback


class CollectOwnWork(ExchangeCollect):
    """Collects for each student only what their own account wrote.

    nbgrader believes the name on a submission, and follows links with the lecturer's rights. So a
    link would bring another student's notebook, or the solutions, back in the feedback.
    """

    def _path_to_record(self, path):
        try:
            record = super()._path_to_record(path)
        except (ValueError, OverflowError):  # one bad name must not stop the whole collection
            self.log.warning("%s has no time in its name, so it counts as the oldest.", path)
            record = {"filename": Path(path).name, "timestamp": datetime.min}
        owner = os.lstat(path).st_uid
        try:
            return record | {"username": pwd.getpwuid(owner).pw_name}
        except KeyError:  # the account has been removed
            return record | {"username": str(owner)}

    def do_copy(self, src, dest, log=None):
        with tempfile.TemporaryDirectory() as plain:
            with self._skipping(src):
                # By descriptor, since the student can still swap a file for a link.
                for folder, _, names, descriptor in os.fwalk(src):
                    target = Path(plain, Path(folder).relative_to(src))
                    target.mkdir(exist_ok=True)
                    for name in names:
                        with self._skipping(Path(folder, name)):
                            copy_plain_file(descriptor, name, target)
            super().do_copy(plain, dest, log)

    @contextmanager
    def _skipping(self, path):
        try:
            yield
        except OSError as error:
            self.log.warning("Left out %s: %s", path, error)


def copy_plain_file(folder_descriptor, name, target):
    def opener(path, flags):
        return os.open(path, flags | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder_descriptor)

    with open(name, "rb", opener=opener) as source:
        if not stat.S_ISREG(os.fstat(source.fileno()).st_mode):
            raise OSError("not a plain file")
        with (target / name).open("wb") as copy:
            shutil.copyfileobj(source, copy)


class ReleaseWhatHasAnAddress(ExchangeReleaseFeedback):
    """nbgrader stops at the first page whose submission lacks the files that `submit` adds."""

    def copy_files(self):
        course = self.coursedir
        needed = "timestamp.txt", "submission_secret.txt"
        for folder in map(Path, glob.glob(self.src_path)):  # noqa: PTH207
            if not all((folder / name).is_file() for name in needed):
                self.log.warning("The exchange cannot deliver %s. Send it yourself.", folder)
                course.student_id_exclude += f",{folder.parent.name}"
        super().copy_files()


c = get_config()  # noqa: F821

c.Exchange.root = "/srv/exchange"
c.ExchangeFactory.collect = CollectOwnWork
c.ExchangeFactory.release_feedback = ReleaseWhatHasAnAddress
# Anyone can add a course to the exchange, and students should be offered only this one.
c.CourseDirectory.course_id = "vectutor"
