"""Buys, has `decision` act, invoices, dates the cash and discounts it. Knows nothing of learners."""
