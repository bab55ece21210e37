from server.view import see_other as see_other
