"""Background work: the jobs that apps register, their leases, and the scheduler that starts them.

Code that has made a job due calls `background.wake()`. It queues nothing.
"""

from crowdplatform.background.waking import wake

__all__ = ["wake"]
