"""Made-up jobs, in the shapes that other tools export."""

import json

TURKLE = """\
"HITId","Title","AssignmentId","WorkerId","WorkTimeInSeconds","Input.text","Answer.fresh.label"
"1","Salads","1","3","4","Crisp lettuce","yes"
"1","Salads","2","4","6","Crisp lettuce","no"
"2","Salads","3","3","2","Limp cress","no"
"""

MTURK = """\
HITId,Reward,WorkerId,AssignmentStatus,Input.id,Input.text,Answer.fresh,Approve,Reject
3XK1,$0.02,A1,Approved,s1,Crisp lettuce,yes,,
3XK1,$0.02,A2,Rejected,s1,Crisp lettuce,no,,
3XK2,$0.02,A1,Submitted,s2,Limp cress,no
"""


def annotation(worker, *, cancelled=False, truth=False, **fields):
    result = [
        {"from_name": name, "value": {"taxonomy" if isinstance(x[0], list) else "choices": x}}
        for name, x in fields.items()
    ]
    flags = {"was_cancelled": cancelled, "ground_truth": truth}
    return {"completed_by": worker, "result": result, **flags}


def task(number, data, *annotations, predictions=()):
    return {"id": number, "annotations": annotations, "predictions": predictions, "data": data}


LABEL_STUDIO = json.dumps(
    [
        task(
            51,
            {"text": "Crisp lettuce"},
            annotation(7, topics=["taste", "price"], fresh=["yes"], truth=True),
            annotation(8, fresh=["no"]),
        ),
        task(
            52,
            {"text": "Limp cress"},
            annotation(7, fresh=["no"]),
            annotation(8, cancelled=True, fresh=["yes"]),
            predictions=[{"model_version": "v2", "score": 0.7, **annotation(0, fresh=["no"])}],
        ),
        task(53, {"text": "Plain rice"}),
    ]
)
