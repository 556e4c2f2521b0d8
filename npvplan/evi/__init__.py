"""The expected value of information (EVI): what looking up one more field is worth, for one record.

`learnt` estimates it from past look-ups, and is what a targeted policy buys by. `waterfall` adds what may follow a
look-up, and `fitted` holds both for new records. `donors` estimates it from similar records, for any fitted model,
behind `pricing.value_of_information`. None knows of time or contracts.
"""
