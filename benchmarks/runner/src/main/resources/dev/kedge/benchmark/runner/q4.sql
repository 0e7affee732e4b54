select category, div(sum(price), count(*)) as meanPrice from sale group by category
