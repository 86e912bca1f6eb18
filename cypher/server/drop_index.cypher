DROP INDEX $name;
