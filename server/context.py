from server.inputs import library as library
