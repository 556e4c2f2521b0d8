"""The expected value of information (EVI): what looking up one more field is worth, for one record.

`learnt` estimates it from past look-ups, and is what a targeted policy buys by. `donors` estimates it from similar
records, for any fitted model, behind `pricing.value_of_information`. Neither knows of time or contracts.
"""
