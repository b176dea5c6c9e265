"""Who is acting, who is in a room, and who is around."""
