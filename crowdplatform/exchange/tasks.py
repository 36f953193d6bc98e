from crowdplatform.background.jobs import register
from crowdplatform.exchange.importing import imports, running
from crowdplatform.exchange.surveying import uploads

run_import = register(
    "run_import", running.run, imports.due, is_large=imports.has_large_run, rests=False
)
discard_upload = register("discard_upload", uploads.discard, uploads.abandoned)
