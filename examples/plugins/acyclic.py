"""A theory: the edges whose formulas are true form no cycle.

An edge that would close one is implied to be false, and the path that is its reason is only kept
if a conflict needs it.
"""

import sonde


class Acyclic:
    def __init__(self, edges):
        self.edges = edges  # pairs of nodes
        self.trail = []  # the assignments, as pairs of an edge's index and its truth

    def way_back(self, edge, assignments):
        """The true edges that lead from the end of this one to its start, or None."""
        start, end = self.edges[edge]
        chosen = [index for index, truth in assignments if truth]
        paths, nodes = {end: []}, [end]
        for node in nodes:
            for index in chosen:
                source, target = self.edges[index]
                if source == node and target not in paths:
                    paths[target] = paths[node] + [index]
                    nodes.append(target)
        return paths.get(start)

    def accepts(self, view):
        values = list(enumerate(view))
        return all(self.way_back(edge, values) is None for edge, truth in values if truth)

    def assign(self, edge, truth):
        self.trail.append((edge, truth))

    def backtrack(self, count):
        del self.trail[count:]

    def propagate(self, view):
        """If such an edge is true already, that is a conflict."""
        for edge in range(len(self.edges)):
            if view.truth(edge) is not False and self.way_back(edge, self.trail) is not None:
                view.imply(edge, False)

    def explain(self, edge, truth, count):
        return self.way_back(edge, self.trail[:count])


def main():
    """Drop as few imports as possible, so that no modules import each other."""
    imports = [("app", "db"), ("db", "log"), ("log", "config"), ("config", "db"), ("config", "app"),
               ("app", "log"), ("db", "auth"), ("auth", "app")]
    kept = [sonde.Bool(f"{user} imports {used}") for user, used in imports]
    solver = sonde.Solver()
    solver.add(sonde.Plugin(Acyclic(imports), kept))
    for edge in kept:
        solver.prefer(edge)
    for name, is_kept in solver.solve(kept, choice="max").items():
        if not is_kept:
            print("drop:", name)


if __name__ == "__main__":
    main()
