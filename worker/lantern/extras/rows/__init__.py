"""Row counts from Naru, an autoregressive model of one table's rows."""

KIND = "rows"
