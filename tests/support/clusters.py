"""Throw-away clusters, for tests that restart a server or need other settings."""

from dataclasses import dataclass, field

from scripts.cluster import Cluster
from support.database import Database

UNLOADED = {"shared_preload_libraries": ""}


@dataclass(frozen=True)
class ScratchCluster(Cluster):
    sessions: list = field(default_factory=list)

    def connect(self, database="postgres"):
        self.sessions.append(Database(self.dsn(database)))
        return self.sessions[-1]

    def discard(self):
        for session in self.sessions:
            session.close()
        self.stop("immediate")
