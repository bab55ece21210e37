<?xml version="1.0" encoding="UTF-8"?>
<OpenSearchDescription xmlns="http://a9.com/-/spec/opensearch/1.1/">
  <ShortName>Genresift</ShortName>
  <Description>Search your own pages by genre as well as by topic</Description>
  <InputEncoding>UTF-8</InputEncoding>
  <Image width="16" height="16" type="image/svg+xml">{{ url_for('static', filename='icon.svg', _external=true) }}</Image>
  <Url type="text/html" method="get" template="{{ url_for('web.search', _external=true) }}?q={searchTerms}"/>
</OpenSearchDescription>
