from crowdplatform.background.jobs import register
from crowdplatform.learning import encoding

# Every run counts as large, since even a small one would keep the interpreter from other jobs.
encode = register("encode", encoding.run, encoding.due, is_large=lambda _: True, rests=False)
