from assignment.kinds import KINDS, Kind

__all__ = ["KINDS", "Kind"]
