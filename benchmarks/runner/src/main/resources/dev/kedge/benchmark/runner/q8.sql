select id, name, dateTime / 10000 * 10000 as windowStart
from person
where exists (select from auction where seller = person.id and auction.dateTime / 10000 = person.dateTime / 10000)
