select name, city, state, auction.id
from person join auction on seller = person.id
where category = 10 and state in ('CA', 'ID', 'OR')
