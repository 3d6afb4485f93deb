-- A project as format 1 saved it. Its text is model-written. Never change this file.
PRAGMA application_id=2020368748;
PRAGMA user_version=1;
BEGIN TRANSACTION;
CREATE TABLE documents (id INTEGER PRIMARY KEY, file TEXT NOT NULL, line INTEGER NOT NULL);
INSERT INTO "documents" VALUES(0,'text.txt',0);
INSERT INTO "documents" VALUES(1,'old.conll',0);
CREATE TABLE log (
    number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, who TEXT NOT NULL,
    at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%fZ', 'now')), seconds REAL NOT NULL,
    body TEXT NOT NULL
);
INSERT INTO "log" VALUES(1,'fdd0f6e067c848cc8bb5a391f54df0d0','types','user','2027-01-02T12:46:49.922Z',0.0,'{"types":[{"name":"PER","key":"1","definition":"A person''s name, without titles.","examples":["Wangari Maathai","Mandela"]},{"name":"LOC","key":"2","definition":"The name of a place: a country, town, river or building.","examples":["Nairobi","Lake Victoria"]}],"renamed":{}}');
INSERT INTO "log" VALUES(2,'53ca11c839ed4ff1a782f74f39e0c966','import','old.conll','2027-01-02T12:46:49.943Z',0.0,'{"labels":[{"question":[6,0,2],"start":0,"tags":["O","B-LOC"]}],"checked":["LOC"]}');
INSERT INTO "log" VALUES(3,'a','answer','user','2027-01-02T12:46:49.962Z',2.0,'{"labels":[{"question":[0,0,1],"start":0,"tags":["B-PER"]}],"checked":["PER","LOC"],"held_out":false,"bad_text":false,"note":"","replaces":null}');
INSERT INTO "log" VALUES(4,'b','answer','user','2027-01-02T12:46:49.975Z',4.0,'{"labels":[{"question":[0,0,1],"start":0,"tags":["B-?","I-?"]}],"checked":["PER","LOC"],"held_out":false,"bad_text":false,"note":"Nani?","replaces":3}');
INSERT INTO "log" VALUES(5,'c','answer','user','2027-01-02T12:46:49.979Z',0.0,'{"labels":[{"question":[0,3,4],"start":3,"tags":["B-LOC"]}],"checked":["PER","LOC"],"held_out":false,"bad_text":false,"note":"","replaces":null}');
INSERT INTO "log" VALUES(6,'d','spread','user','2027-01-02T12:46:49.983Z',0.0,'{"source":5,"labels":[{"question":[1,2,3],"start":2,"tags":["B-LOC"]}],"checked":["PER","LOC"]}');
INSERT INTO "log" VALUES(7,'e','undo','user','2027-01-02T12:46:49.987Z',0.0,'{"target":6}');
INSERT INTO "log" VALUES(8,'f','restore','user','2027-01-02T12:46:49.991Z',0.0,'{"target":6}');
INSERT INTO "log" VALUES(9,'g','answer','user','2027-01-02T12:46:49.995Z',0.0,'{"labels":[{"question":[5,0,1],"start":0,"tags":[]}],"checked":["PER","LOC"],"held_out":false,"bad_text":true,"note":"","replaces":null}');
INSERT INTO "log" VALUES(10,'h','answer','user','2027-01-02T12:46:49.999Z',0.0,'{"labels":[{"question":[2,0,4],"start":0,"tags":["O","O","B-LOC","O"]}],"checked":["PER","LOC"],"held_out":true,"bad_text":false,"note":"","replaces":null}');
INSERT INTO "log" VALUES(11,'24b9b742fcfb4ac0a0f88c6c4f4441c2','types','user','2027-01-02T12:46:50.003Z',0.0,'{"types":[{"name":"PER","key":"1","definition":"A person''s name, without titles.","examples":["Wangari Maathai","Mandela"]},{"name":"MAHALI","key":"2","definition":"The name of a place: a country, town, river or building.","examples":["Nairobi","Lake Victoria"]}],"renamed":{"LOC":"MAHALI"}}');
CREATE TABLE sentences (
    id INTEGER PRIMARY KEY, document INTEGER NOT NULL REFERENCES documents, role TEXT NOT NULL,
    rank INTEGER NOT NULL, size INTEGER NOT NULL, folded TEXT NOT NULL,
    line INTEGER NOT NULL, offset INTEGER, words TEXT NOT NULL, text TEXT, offsets TEXT NOT NULL
);
INSERT INTO "sentences" VALUES(0,0,'pool',2,5,'aminajumaalifikadodoma.',1,0,'["Amina","Juma","alifika","Dodoma","."]','Amina Juma alifika Dodoma.','[[0,5],[6,10],[11,18],[19,25],[25,26]]');
INSERT INTO "sentences" VALUES(1,0,'pool',4,5,'wakaziwadodomawamefurahi.',2,27,'["Wakazi","wa","Dodoma","wamefurahi","."]','Wakazi wa Dodoma wamefurahi.','[[0,6],[7,9],[10,16],[17,27],[27,28]]');
INSERT INTO "sentences" VALUES(2,0,'held-out',3,4,'mvuailinyeshaarusha.',3,56,'["Mvua","ilinyesha","Arusha","."]','Mvua ilinyesha Arusha.','[[0,4],[5,14],[15,21],[21,22]]');
INSERT INTO "sentences" VALUES(3,0,'junk',6,2,'1234',4,79,'["12","34"]','12 34','[[0,2],[3,5]]');
INSERT INTO "sentences" VALUES(4,0,'pool',5,4,'keshotutaondokamapema.',5,85,'["Kesho","tutaondoka","mapema","."]','Kesho tutaondoka mapema.','[[0,5],[6,16],[17,23],[23,24]]');
INSERT INTO "sentences" VALUES(5,0,'pool',0,4,'habarimbayahapa.',6,110,'["Habari","mbaya","hapa","."]','Habari mbaya hapa.','[[0,6],[7,12],[13,17],[17,18]]');
INSERT INTO "sentences" VALUES(6,1,'pool',1,2,'yukomoshi',1,NULL,'["Yuko","Moshi"]',NULL,'null');
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
INSERT INTO "settings" VALUES('id','"e8041b12a6984bcf94903ab824ba57ad"');
INSERT INTO "settings" VALUES('made_in','"."');
INSERT INTO "settings" VALUES('conventions','{"language":"swa","abbreviations":[],"joiners":"","stops":""}');
INSERT INTO "settings" VALUES('text','{"files":2,"documents":2,"sentences":5,"words":20,"held_out_sentences":1,"held_out_words":4,"held_out_by":"sentence","duplicates":0,"junk":{"few or no letters":1}}');
CREATE INDEX by_rank ON sentences (role, rank, size);
CREATE TRIGGER no_changes BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
CREATE TRIGGER no_deletions BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log only grows'); END;
COMMIT;
