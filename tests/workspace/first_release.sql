-- A database as the first release wrote it. It must keep opening, so this file never changes.
BEGIN TRANSACTION;
CREATE TABLE actions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	desk_id INTEGER NOT NULL,
	kind TEXT NOT NULL,
	label TEXT NOT NULL,
	client TEXT,
	number INTEGER,
	CONSTRAINT uq_actions_client UNIQUE (client, number),
	FOREIGN KEY(desk_id) REFERENCES desks (id) ON DELETE CASCADE
);
INSERT INTO "actions" VALUES(1,'2027-01-01 06:30:06.640103',1,'edit','adding to the cast',NULL,NULL);
INSERT INTO "actions" VALUES(2,'2027-01-01 06:30:06.655327',1,'edit','a correction',NULL,NULL);
INSERT INTO "actions" VALUES(3,'2027-01-01 06:30:06.659325',1,'edit','a correction',NULL,NULL);
INSERT INTO "actions" VALUES(4,'2027-01-01 06:30:06.663258',1,'edit','a correction',NULL,NULL);
INSERT INTO "actions" VALUES(5,'2027-01-01 06:30:06.669275',1,'edit','the review of the story',NULL,NULL);
INSERT INTO "actions" VALUES(6,'2027-01-01 06:30:06.683680',1,'edit','a correction',NULL,NULL);
INSERT INTO "actions" VALUES(7,'2027-01-01 06:30:06.685884',1,'undo','a correction',NULL,NULL);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE annotators (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	name TEXT NOT NULL,
	chosen_at DATETIME,
	CONSTRAINT uq_annotators_name UNIQUE (name)
);
INSERT INTO "annotators" VALUES(1,'2027-01-01 06:30:06.621033','Me','2027-01-01 06:30:06.620309');
CREATE TABLE changes (
	id INTEGER NOT NULL,
	action_id INTEGER NOT NULL,
	subject TEXT NOT NULL,
	span_start INTEGER,
	span_end INTEGER,
	entity TEXT,
	value JSON,
	PRIMARY KEY (id),
	FOREIGN KEY(action_id) REFERENCES actions (id) ON DELETE CASCADE
);
INSERT INTO "changes" VALUES(1,1,'entity',NULL,NULL,'Ada','{"id": "Ada", "name": "Ada", "aliases": ["Miss Vale"], "narrator": false, "pins": [[6, 9]], "number": 1, "colour": null}');
INSERT INTO "changes" VALUES(2,1,'entity',NULL,NULL,'Bea','{"id": "Bea", "name": "Bea", "aliases": [], "narrator": false, "pins": [], "number": 2, "colour": 7}');
INSERT INTO "changes" VALUES(3,2,'decision',19,22,'Bea','{"status": "checked", "ruled_out": []}');
INSERT INTO "changes" VALUES(4,3,'decision',32,35,NULL,'{"status": "checked", "ruled_out": ["Ada", "Bea"]}');
INSERT INTO "changes" VALUES(5,4,'decision',37,39,NULL,'{"status": "rejected", "ruled_out": []}');
INSERT INTO "changes" VALUES(6,5,'decision',6,9,'Ada','{"status": "checked", "ruled_out": []}');
INSERT INTO "changes" VALUES(7,5,'decision',14,17,'Bea','{"status": "checked", "ruled_out": []}');
INSERT INTO "changes" VALUES(8,5,'review',0,47,'Ada','true');
INSERT INTO "changes" VALUES(9,5,'review',0,47,'Bea','true');
INSERT INTO "changes" VALUES(10,6,'decision',6,9,'Bea','{"status": "checked", "ruled_out": []}');
INSERT INTO "changes" VALUES(11,7,'decision',6,9,'Ada','{"status": "checked", "ruled_out": []}');
CREATE TABLE desks (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	revision_id INTEGER NOT NULL,
	annotator_id INTEGER NOT NULL,
	bookmark INTEGER NOT NULL,
	CONSTRAINT uq_desks_revision_id UNIQUE (revision_id, annotator_id),
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE,
	FOREIGN KEY(annotator_id) REFERENCES annotators (id)
);
INSERT INTO "desks" VALUES(1,'2027-01-01 06:30:06.631528',1,1,0);
CREATE TABLE golds (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	revision_id INTEGER NOT NULL,
	annotator_id INTEGER,
	name TEXT NOT NULL,
	began_as JSON NOT NULL,
	entities JSON NOT NULL,
	reviewed JSON NOT NULL,
	mentions JSON NOT NULL,
	voices JSON NOT NULL,
	CONSTRAINT uq_golds_revision_id UNIQUE (revision_id, name),
	FOREIGN KEY(revision_id) REFERENCES revisions (id) ON DELETE CASCADE,
	FOREIGN KEY(annotator_id) REFERENCES annotators (id)
);
INSERT INTO "golds" VALUES(1,'2027-01-01 06:30:06.677697',1,1,'First','["meira-h"]','[{"id": "Ada", "name": "Ada", "aliases": ["Miss Vale"], "narrator": false, "pins": [[6, 9]]}, {"id": "Bea", "name": "Bea", "aliases": [], "narrator": false, "pins": []}]','[[0, 47]]','[{"start": 6, "end": 9, "entity": "Ada", "status": "checked"}, {"start": 14, "end": 17, "entity": "Bea", "status": "checked"}, {"start": 19, "end": 22, "entity": "Bea", "status": "checked"}, {"start": 32, "end": 35, "entity": null, "status": "checked"}]','[]');
CREATE TABLE revisions (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	story_id INTEGER NOT NULL,
	words INTEGER NOT NULL,
	excluded JSON NOT NULL,
	text TEXT NOT NULL,
	FOREIGN KEY(story_id) REFERENCES stories (id) ON DELETE CASCADE
);
INSERT INTO "revisions" VALUES(1,'2027-01-01 06:30:06.624075',1,10,'[[0, 6]]','Title
Ada met Bea. She waved to Tom. It rained.');
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	desk_id INTEGER NOT NULL,
	model TEXT NOT NULL,
	model_version TEXT NOT NULL,
	basis INTEGER NOT NULL,
	voices JSON NOT NULL,
	entities JSON NOT NULL,
	FOREIGN KEY(desk_id) REFERENCES desks (id) ON DELETE CASCADE
);
INSERT INTO "runs" VALUES(1,'2027-01-01 06:30:06.645158',1,'meira-h','1',1,'[]','[{"id": "Ada", "name": "Ada", "aliases": ["Miss Vale"], "narrator": false, "pins": [[6, 9]]}, {"id": "Bea", "name": "Bea", "aliases": [], "narrator": false, "pins": []}]');
CREATE TABLE stories (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT,
	created_at DATETIME NOT NULL,
	title TEXT NOT NULL,
	sample TEXT,
	CONSTRAINT uq_stories_sample UNIQUE (sample)
);
INSERT INTO "stories" VALUES(1,'2027-01-01 06:30:06.623283','Quay',NULL);
CREATE TABLE suggestions (
	run_id INTEGER NOT NULL,
	span_start INTEGER NOT NULL,
	span_end INTEGER NOT NULL,
	entity TEXT,
	confidence FLOAT,
	PRIMARY KEY (run_id, span_start, span_end),
	FOREIGN KEY(run_id) REFERENCES runs (id) ON DELETE CASCADE
)
 WITHOUT ROWID

;
INSERT INTO "suggestions" VALUES(1,6,9,'Ada',0.9);
INSERT INTO "suggestions" VALUES(1,14,17,'Bea',0.9);
INSERT INTO "suggestions" VALUES(1,19,22,'Ada',0.9);
INSERT INTO "suggestions" VALUES(1,37,39,'Ada',0.9);
CREATE INDEX ix_revisions_story_id ON revisions (story_id);
CREATE INDEX ix_desks_revision_id ON desks (revision_id);
CREATE INDEX ix_runs_desk_id ON runs (desk_id);
CREATE INDEX ix_actions_desk_id ON actions (desk_id);
CREATE INDEX ix_changes_action_id ON changes (action_id);
CREATE INDEX ix_golds_revision_id ON golds (revision_id);
CREATE TRIGGER revisions_never_change BEFORE UPDATE ON revisions BEGIN SELECT RAISE(ABORT, 'revisions never change'); END;
CREATE TRIGGER actions_never_change BEFORE UPDATE ON actions BEGIN SELECT RAISE(ABORT, 'actions never change'); END;
CREATE TRIGGER changes_never_change BEFORE UPDATE ON changes BEGIN SELECT RAISE(ABORT, 'changes never change'); END;
CREATE TRIGGER golds_never_change BEFORE UPDATE ON golds BEGIN SELECT RAISE(ABORT, 'golds never change'); END;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('annotators',1);
INSERT INTO "sqlite_sequence" VALUES('stories',1);
INSERT INTO "sqlite_sequence" VALUES('revisions',1);
INSERT INTO "sqlite_sequence" VALUES('desks',1);
INSERT INTO "sqlite_sequence" VALUES('actions',7);
INSERT INTO "sqlite_sequence" VALUES('runs',1);
INSERT INTO "sqlite_sequence" VALUES('golds',1);
COMMIT;
