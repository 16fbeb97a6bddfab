-- is_maker_gone: the room's maker has given up their seat, so someone who is there stands in as its host.
-- invitations: in a rematch, what is known of each player of the race before, by their id.
-- is_host_seat_held: the maker has asked for their seat to be kept while they are away.
ALTER TABLE races ADD is_maker_gone boolean NOT NULL DEFAULT false,
    ADD is_host_seat_held boolean NOT NULL DEFAULT false,
    ADD invitations jsonb NOT NULL DEFAULT '{}';

-- The server made the name up, so it may follow the guest's language. Until now only its words could tell.
ALTER TABLE players ADD is_name_made_up boolean NOT NULL DEFAULT false;
UPDATE players SET is_name_made_up = true
WHERE NOT account AND name ~ (
    '^(Bold|Brave|Bright|Calm|Clever|Eager|Jolly|Keen|Lucky|Merry|Nimble|Plucky|Quick|Quiet|Sly|Swift'
    '|Бодрый|Быстрый|Верный|Весёлый|Добрый|Зоркий|Ловкий|Лихой|Мудрый|Резвый|Смелый|Тихий|Хитрый|Храбрый|Шустрый) '
    '(Badger|Beaver|Crane|Falcon|Fox|Hare|Heron|Lynx|Marten|Otter|Owl|Panda|Puffin|Raven|Tiger|Wolf'
    '|Барсук|Бобр|Волк|Ворон|Дельфин|Ёж|Енот|Журавль|Заяц|Кит|Лис|Лось|Сокол|Соболь|Тигр|Филин)$'
);
