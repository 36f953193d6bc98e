"""Linking imported workers to the people here."""

from hypothesis.stateful import precondition, rule

from crowdplatform.projects.people import linking
from tests.stateful.importing import Importing
from tests.stateful.scene import choices, pick, workers


class Linking(Importing):
    @precondition(lambda self: any(worker for _, _, worker in self.imported))
    @rule(choice=choices, person=workers)
    def link_or_unlink(self, choice, person):
        name = pick((worker for _, _, worker in self.imported if worker), choice)
        imported = self.project.workers.get(name=name)
        if self.model.links.pop(name, None):
            linking.unlink(imported, self.owner)
        else:
            linking.link(imported, self.owner, person)
            self.model.links[name] = person
