from pagefiles.jsonfile import JsonValue as JsonValue
from pagefiles.jsonfile import read_json_values as read_json_values
