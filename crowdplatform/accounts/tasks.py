from crowdplatform.accounts.passwords import reset_mail
from crowdplatform.accounts.sign_on import renewing
from crowdplatform.background.jobs import register

send_reset_mail = register("send_reset_mail", reset_mail.send, reset_mail.due, rests=False)
renew_sign_on = register("renew_sign_on", renewing.renew, renewing.due)
